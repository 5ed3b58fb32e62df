import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT, run } from './tools';

const INSTALL_LIMIT_MS = 600_000;
const FIGURE = /availability\.web +\S+ +[1-9]/;
/** Files beside the code that it reads when it runs, such as schemas and templates. */
const ASSET =
  /^(cli|client|connectors|domain|runtime|sandbox|schemas|services|stock-files)\/(?!.*\.ts$|(.*\/)?(fixtures|console)\/)/;
const CONSOLE = ['index.html', 'logo.svg', 'main.css', 'main.js'].map(
  (file) => `dist/services/gateway/console/${file}`,
);

const scratch = mkdtempSync(join(tmpdir(), 'stockline-package-'));
const source = join(scratch, 'source');
const files = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  .split('\0')
  .filter((file) => file && existsSync(join(ROOT, file)));

// The copy has the working tree's changes, and building it leaves alone the dist/ that other tests are running.
beforeAll(() => {
  for (const file of files) cpSync(join(ROOT, file), join(source, file));
  const git = (...args) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: source });
  git('init');
  git('add', '.');
  git('commit', '--no-gpg-sign', '--no-verify', '-m', 'Copy');
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/**
 * On Node 20, better-sqlite3's installer downloads a binary, and where it cannot, compiles one for minutes. This offers it the
 * checkout's own binary in place of the download. Every install script still runs.
 */
function sqlitePrebuilt() {
  if (Number(process.versions.napi) >= 10) return {};
  const manifest = require.resolve('better-sqlite3/package.json');
  const { platform, arch, versions } = process;
  const name = `better-sqlite3-v${require(manifest).version}-node-v${versions.modules}-${platform}-${arch}.tar.gz`;
  run('tar', ['-czf', join(scratch, name), '-C', dirname(manifest), 'build/Release/better_sqlite3.node']);
  return { npm_config_better_sqlite3_local_prebuilds: scratch };
}

function installAndDemonstrate(name, specifier) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{}');
  run('npm', ['install', '--prefer-offline', '--engine-strict', specifier], { cwd, env: sqlitePrebuilt() });

  const needed = [...files.filter((file) => ASSET.test(file)), ...CONSOLE];
  const missing = needed.filter((file) => !existsSync(join(cwd, 'node_modules/stockline', file)));
  expect(missing).toEqual([]);
  const env = { KAFKA_BOOTSTRAP_SERVERS: undefined, SCHEMA_REGISTRY_URL: undefined, STOCKLINE_HTTP: '127.0.0.1:0' };
  return run(join(cwd, 'node_modules/.bin/stockline'), ['demo', '--seconds', '3'], { cwd, env });
}

test(
  'an install from a git URL runs the demo',
  () => {
    expect(installAndDemonstrate('from-git', `git+file://${source}`)).toMatch(FIGURE);
  },
  INSTALL_LIMIT_MS,
);

test(
  'a package made by npm pack runs the demo',
  () => {
    symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
    const tarball = run('npm', ['pack', '--silent'], { cwd: source }).trim();
    expect(installAndDemonstrate('from-tarball', join(source, tarball))).toMatch(FIGURE);
  },
  INSTALL_LIMIT_MS,
);
