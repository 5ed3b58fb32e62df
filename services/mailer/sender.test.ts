import { StocklineError } from '../../runtime/errors';
import { Sandbox } from '../../sandbox/sandbox';
import { DAY_MS, HOUR_MS } from '../../schemas/values';
import { injectBrokerFaults } from '../../test/support/broker-faults';
import { at, BASE_SETTINGS, count, order } from '../../test/support/scenario';
import { startHost } from '../hosting';
import { service } from './main';
import { sender } from './sender';

let sandbox: Sandbox;
let faults;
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

/** It has no data directory, so it starts with no files. */
async function restartMailer(whileStopped = () => {}) {
  await sandbox.stopServices('mailer');
  const services = [{ ...service, consumers: (env) => [sender(env, () => ({ send, close() {} }))] }];
  const options = { connection: sandbox.connection, services, dataDir: null, variables: {}, address: 'mailer' };
  whileStopped();
  const mailer = await sandbox.run(startHost({ ...options, onFailure: (error) => expect(error).toBeUndefined() }));
  sandbox.hosts.set('mailer', mailer);
}

beforeEach(async () => {
  [tried, sent] = [[], []];
  sandbox = new Sandbox({ now: Date.parse(at('23:00')), partitions: 1 });
  faults = injectBrokerFaults(sandbox.connection.log);
  await sandbox.apply(BASE_SETTINGS);
  await sandbox.startAll();
  await restartMailer();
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

test('a stop between two mails, with the disk and the group offsets gone, repeats neither', async () => {
  refuses = () => {
    if (sent.length === 2) throw new StocklineError('unavailable', 'the server is down');
    return false;
  };
  await apologiseTo('ann', 'bob', 'cy', 'di');
  expect(sent).toHaveLength(2);
  await restartMailer(() => {
    faults.expireOffsets('stockline-mailer');
    refuses = () => false;
  });
  await sandbox.settle();
  expect(sent.sort()).toEqual(['ann', 'bob', 'cy', 'di'].map((name) => `${name}@example.com`));
});
