import type { Command } from 'commander';
import type { OpenConnection } from '../client/connect';

/** Declares a command with the example that its `--help` ends with. */
export function command(parent: Command, usage: string, description: string, example: string): Command {
  return parent.command(usage).description(description).addHelpText('after', `\nExample:\n  ${example}`);
}

/** Runs a command's work on the deployment. The client is loaded only now, so that `--help` stays quick. */
export async function connected<T>(work: (connection: OpenConnection) => Promise<T>): Promise<T> {
  return (await import('../client/connect.js')).withConnection(work);
}
