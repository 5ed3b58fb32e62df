import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { BIN } from '../support/deployment';
import { eventually } from '../support/eventually';

test('a demo whose reader goes away leaves no process and no folder', async () => {
  const env = { PATH: process.env.PATH, STOCKLINE_HTTP: '127.0.0.1:0' };
  const demo = spawn(process.execPath, [BIN, 'demo'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(demo, 'exit');
  let output = '';
  for await (const chunk of demo.stdout) {
    output += chunk;
    // Leaving the loop closes the pipe.
    if (output.includes('explain')) break;
  }
  const [, url, folder] = /Console: +(\S+).*STOCKLINE_DATA_DIR=(\S+)/s.exec(output);

  expect(await exited).toEqual([0, null]);
  expect(existsSync(folder)).toBe(false);
  await eventually(() => expect(fetch(`${url}healthz`)).rejects.toThrow());
});
