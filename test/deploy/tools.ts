import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

/** Runs a program from the project's root and returns its output. A failure's message holds all that it printed. */
export function run(program: string, args: readonly string[], options: { cwd?: string; env?: object } = {}): string {
  const { cwd = ROOT, env } = options;
  try {
    return execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    const { message, stdout } = error as Error & { stdout?: string };
    throw new Error(`${message}\n${stdout}`);
  }
}

/** Runs a program that `make tools` provides. */
export function runTool(name: string, ...args: string[]): string {
  return run(run('infra/local/need', [name]).trim(), args);
}
