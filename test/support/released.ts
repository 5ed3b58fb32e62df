import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '../..');
/** The commit of the last release, 0.2.0. */
const COMMIT = 'f8d6cf4';

/** Builds the last release from the repository's history, and returns the path of its command. */
export function releasedCommand(): string {
  const cwd = join(ROOT, '.local/releases', COMMIT);
  const command = join(cwd, 'dist/cli/main.js');
  if (existsSync(command)) return command;
  mkdirSync(cwd, { recursive: true });
  const input = execFileSync('git', ['archive', COMMIT], { cwd: ROOT, maxBuffer: 2 ** 28 });
  execFileSync('tar', ['-x'], { cwd, input });
  if (!existsSync(join(cwd, 'node_modules'))) symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  execFileSync('npm', ['run', 'build'], { cwd });
  return command;
}

export function releasedFile(path: string): string {
  return execFileSync('git', ['show', `${COMMIT}:${path}`], { cwd: ROOT, encoding: 'utf8' });
}
