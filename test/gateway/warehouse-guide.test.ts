import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BIN } from '../support/deployment';
import { startGateway } from './rig';

const ROOT = join(__dirname, '../..');

test('the commands and examples in docs/warehouses.md do what it says', async () => {
  const { api, deployment } = await startGateway({ partitions: 1 });
  const options = { cwd: ROOT, env: { ...deployment.variables, GATEWAY: api.url } };
  const run = (script) => promisify(execFile)('bash', ['-ec', script], options);
  try {
    const [, commands] = /```sh\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/warehouses.md'), 'utf8'));
    const local = commands.replaceAll('http://127.0.0.1:7410', api.url);
    const { stdout } = await run(`stockline() { node '${BIN}' "$@"; }\n${local}`);
    expect(JSON.parse(stdout.slice(stdout.indexOf('{"sku"')))).toMatchObject({ sku: 'MUG', onHand: 61 });

    await run('node --import tsx examples/warehouse-snapshot.ts');
    await deployment.settle();
    const { stock } = (await api.get('/v1/skus')).body;
    expect(stock.map(({ sku, onHand }) => `${sku} ${onHand}`)).toEqual(['BOWL 8', 'JUG 0', 'MUG 61']);
    expect(await deployment.values('dead-letters')).toEqual([]);
  } finally {
    await deployment.close();
  }
});
