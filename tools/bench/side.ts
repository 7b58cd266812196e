/**
 * One contestant, in a process of its own. It is started with the path of a `Job` as JSON. For each round's number on
 * its standard input it does that round's work and prints one line, a `Timing`; in between it is idle.
 */
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { pythonWith, TRANSFORMERS, VISION } from '../peers.ts';

const timingSchema = z.object({
  tokens: z.int().positive(),
  seconds: z.number().positive(),
  /** The process's peak resident memory so far. */
  peakBytes: z.number(),
  /** Version and settings, in words. */
  setup: z.string(),
});
export type Timing = z.infer<typeof timingSchema>;

const script = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const python = (name: string, packages: string[]) => () => [pythonWith([...TRANSFORMERS, ...packages]), script(name)];

const COMMANDS = {
  temperkit: () => [process.execPath, ...process.execArgv, script('ours.ts')],
  'temperkit in bf16': () => [process.execPath, ...process.execArgv, script('ours.ts'), '--unpack'],
  'llama.cpp': python('peer_llama_cpp.py', ['gguf', 'llama-cpp-python']),
  transformers: python('peer_torch.py', []),
  PyTorch: python('peer_torch.py', []),
  PEFT: python('peer_torch.py', ['peft']),
  'PEFT on attention alone': () => [...python('peer_torch.py', ['peft'])(), '--attention-only'],
  TRL: python('peer_trl.py', ['trl', 'datasets']),
  'TRL on images': python('peer_trl.py', ['trl', 'datasets', ...VISION]),
  'TRL with PEFT': python('peer_trl.py', ['trl', 'datasets', 'peft']),
};
export type SideName = keyof typeof COMMANDS;

export const commandOf = (name: SideName): string[] => COMMANDS[name]();

export function environmentFor(name: SideName, threads: number): NodeJS.ProcessEnv {
  const env = { ...process.env, HF_HUB_OFFLINE: '1' };
  if (name.startsWith('temperkit')) return env;
  const count = String(threads);
  // Unpinned, a peer's threads can end up sharing one core.
  const openMp = { OMP_NUM_THREADS: count, MKL_NUM_THREADS: count, OMP_PROC_BIND: 'close', OMP_PLACES: 'cores' };
  // Otherwise glibc hands each large tensor back to the system, and PyTorch pays for its pages again at every step.
  const malloc = ['mmap_max=0', `trim_threshold=${2 ** 40}`, 'hugetlb=1'].map((setting) => `glibc.malloc.${setting}`);
  return { ...env, ...openMp, GLIBC_TUNABLES: malloc.join(':') };
}

export function startSide(name: SideName, { jobFile, threads }: { jobFile: string; threads: number }) {
  const [program = '', ...args] = commandOf(name);
  const child = spawn(program, [...args, jobFile], {
    env: environmentFor(name, threads),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = new Promise((resolve) => child.once('close', resolve));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  // A side that has died is reported by `run`, when its output ends.
  child.stdin.on('error', () => {});
  return {
    async run(round: number): Promise<Timing> {
      child.stdin.write(`${round}\n`);
      const line = await lines.next();
      if (line.done) throw new Error(`${name} stopped before it finished round ${round}. See its messages above.`);
      return timingSchema.parse(JSON.parse(line.value));
    },
    async close(): Promise<void> {
      child.stdin.end();
      await closed;
    },
  };
}
