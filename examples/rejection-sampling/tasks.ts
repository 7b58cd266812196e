/** Sums of two numbers, which the model gets right some of the time. */
import { createRandom, randomInt, type Task } from '@temperkit/core';
import { numberEnvironment } from '@temperkit/environments';
import type { GenerateRequest } from '@temperkit/pipeline';

export default numberEnvironment();

export function generate({ count, seed }: GenerateRequest): Task[] {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const [a, b] = [randomInt(random, 10, 99), randomInt(random, 10, 99)];
    return {
      id: `${seed}-${index}`,
      messages: [{ role: 'user', content: `What is ${a} + ${b}?` }],
      answer: `${a + b}`,
    };
  });
}
