import { Sandbox } from '../../sandbox/sandbox';
import { DAY_MS, HOUR_MS } from '../../schemas/values';
import { at, BASE_SETTINGS, count, order } from '../../test/support/scenario';
import { startHost } from '../hosting';
import { service } from './main';
import { sender } from './sender';

let sandbox: Sandbox;
let mailer;
let refuses: (to: string) => boolean;
let tried: string[];
let sent: string[];

async function send({ to }) {
  tried.push(to);
  if (refuses(to)) return { result: 'deferred', reply: '554 Message rejected' };
  sent.push(to);
  return { result: 'sent', reply: '' };
}

async function apologiseTo(...names: string[]) {
  await sandbox.send(
    ...names.map((name) => order('placed', name, '03:00', [['A', 1]], { buyer: `${name}@example.com` })),
  );
}

async function wait(ms: number) {
  for (const until = sandbox.clock.now() + ms; sandbox.clock.now() < until; ) {
    await sandbox.setTime(sandbox.clock.now() + 6 * HOUR_MS);
  }
}

beforeEach(async () => {
  [tried, sent] = [[], []];
  sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')), partitions: 1 });
  await sandbox.stopServices('mailer');
  const services = [{ ...service, consumers: (env) => [sender(env, () => ({ send, close() {} }))] }];
  const options = { connection: sandbox.connection, services, dataDir: null, variables: {}, address: 'mailer' };
  mailer = await sandbox.run(startHost({ ...options, onFailure: (error) => expect(error).toBeUndefined() }));
  sandbox.hosts.set('mailer', mailer);
  await sandbox.send(count('A', 0, '01:00'));
});
afterEach(() => sandbox.close());

test('no mail is given up while the server takes none; then only one that it still refuses', async () => {
  refuses = () => true;
  await apologiseTo('ann', 'spam', 'bob');
  await wait(35 * DAY_MS);
  refuses = (to) => to.startsWith('spam');
  await wait(DAY_MS);
  expect(sent.sort()).toEqual(['ann@example.com', 'bob@example.com']);
  tried = [];
  await wait(DAY_MS);
  expect(tried).toEqual([]);
});
