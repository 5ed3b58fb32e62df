import { createReadStream } from 'node:fs';
import type { Command } from 'commander';
import { command } from '../command';
import { printJson } from '../output';

export function declare(program: Command): void {
  const description = 'a dry run through the real services, which stores nothing and prints the result as JSON';
  command(program, 'simulate', description, 'stockline simulate events.jsonl --config stockline.yaml')
    .argument('<file>', 'the lines that send reads, and {"now": TIME} lines that set the clock; - for standard input')
    .option('--config <file>', 'the settings (default: STOCKLINE_CONFIG, stockline.yaml, or the defaults)')
    .action(run);
}

async function run(file: string, { config }: Readonly<{ config?: string }>): Promise<void> {
  const { readJsonLines } = await import('../../client/topics/json-lines.js');
  const { readSettingsFile } = await import('../../client/admin/settings.js');
  const { simulate } = await import('../../sandbox/simulate.js');
  const settings = await readSettingsFile(config ?? (process.env.STOCKLINE_CONFIG || null));
  async function* chunks(): AsyncGenerator<Buffer> {
    yield* file === '-' ? process.stdin : createReadStream(file);
  }
  // With one partition, each topic's values have one order.
  await printJson(await simulate(readJsonLines(chunks()), { settings: settings?.file, partitions: 1 }));
}
