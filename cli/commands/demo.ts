import type { Command } from 'commander';
import { command } from '../command';
import { countOption } from '../options';
import { stopSignal } from '../stop-signal';

export function declare(program: Command): void {
  const description = 'run everything with a sample seller; with brokers set, as separate processes on Kafka';
  command(program, 'demo', description, 'stockline demo --seconds 30')
    .option('--seconds <n>', 'end after this much traffic, and not at Ctrl-C', countOption)
    .action(async ({ seconds }: Readonly<{ seconds?: number }>) => {
      const signal = stopSignal();
      await (await import('../demo/demo.js')).runDemo(seconds, signal);
    });
}
