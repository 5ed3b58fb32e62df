import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Variables } from '../../runtime/hosting/variables';
import { warn } from '../output';

/** One `stockline run`, whose log is shown only where something is wrong. */
export class DemoProcess {
  /** Where it listens, once it has started. */
  readonly address: Promise<string>;
  /** Rejects if it ends before it is told to. */
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;

  constructor(services: readonly string[], variables: Variables) {
    const child = spawn(process.execPath, [join(__dirname, '../main.js'), 'run', ...services], {
      env: variables,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    this.child = child;
    this.ended = once(child, 'close').then(([code, signal]) => {
      if (code !== 0 && signal !== 'SIGINT' && !child.killed)
        throw new Error(`"stockline run ${services.join(' ')}" failed`);
    });
    this.address = new Promise((resolve) => {
      createInterface(child.stdout).on('line', (line) => {
        const { level, msg, address } = JSON.parse(line);
        if (msg === 'started') resolve(address);
        if (level === 'error') warn(line);
      });
    });
  }

  async stop(): Promise<void> {
    this.child.kill();
    await this.ended.catch(() => {});
  }

  kill(): void {
    this.child.kill('SIGKILL');
  }
}
