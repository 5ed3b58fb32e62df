import { amount, type Figure } from './figures';
import type { Rig } from './rig';

export type Options = {
  runs: number;
  /** Multiplies every size and duration. */
  scale: number;
  /** Copies of the stock services, where a suite does not fix their number. */
  replicas: number;
  /** The commit intervals to try for the peer's latency. Its best result counts. */
  peerCommitMs?: number[];
};

export type Suite = {
  name: string;
  title: string;
  /** Suites that run one after another, and name the same function here, share the rig that it returns. */
  setUp?(options: Options): Promise<Rig>;
  run(options: Options, rig: Rig): Promise<Figure[]>;
};

export function scaled(size: number, { scale }: Options, least = 20): number {
  return Math.max(Math.round(size * scale), Math.min(least, size));
}

/** Shows progress, and the single runs behind a median. */
export function note(text: string, numbers: Record<string, number> = {}): void {
  const details = Object.entries(numbers).map(([name, number]) => `  ${name} ${amount(number)}`);
  console.error(`${new Date().toISOString().slice(11, 19)} ${text}${details.join('')}`);
}
