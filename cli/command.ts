import type { Command } from 'commander';

/** Declares a command with the example that its `--help` ends with. */
export function command(parent: Command, usage: string, description: string, example: string): Command {
  return parent.command(usage).description(description).addHelpText('after', `\nExample:\n  ${example}`);
}
