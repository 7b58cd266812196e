import type { Environment } from '@temperkit/core';

/** Leaving a member out of this is a type error, so that a wrapper cannot drop one that the contract gains. */
type Members = { [Key in keyof Required<Environment>]: Environment[Key] };

/** An environment as an object that can be spread. A user's may be an instance of a class, whose methods a spread loses. */
export const membersOf = (environment: Environment): Members => ({
  check: environment.check?.bind(environment),
  instructions: environment.instructions?.bind(environment),
  tools: environment.tools?.bind(environment),
  open: environment.open?.bind(environment),
  declaredTools: environment.declaredTools?.bind(environment),
  grade: environment.grade.bind(environment),
});
