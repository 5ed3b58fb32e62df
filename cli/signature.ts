import type { Command } from 'commander';

/** Adds the options that every repair is booked with. */
export function signed(repair: Command): Command {
  const { USER, USERNAME } = process.env;
  return repair
    .requiredOption('--reason <text>', 'why, for the record')
    .requiredOption('--by <name>', 'who asks for it', USER || USERNAME || undefined)
    .option('--json', 'print JSON');
}
