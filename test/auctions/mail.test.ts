import { readLast } from '../../client/topics/read-topic';
import { Records } from '../../runtime/log/record-batch';
import { Sandbox } from '../../sandbox/sandbox';
import { bid, close, lot, prefers } from '../support/auction-events';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { MailServer } from '../support/mail-server';
import { at, BASE_SETTINGS, count, order } from '../support/scenario';

const SMTP_FROM = 'Shop <shop@shop.example>';
const stock = [count('A', 200, '01:00'), count('GONE', 0, '01:00')];
const oversold = (orderId, buyer) => order('placed', orderId, '03:00', [['GONE', 1]], { buyer });
const digestTo = (party, email, time?) => prefers(party, { email, digest: true, realtime: false }, time);
const sale = (lotId) => [lot(lotId, 'A'), bid(lotId, 'b1', 5000), close(lotId)];

let server: MailServer;
const recipients = () => server.received.flatMap(({ to }) => to);
beforeEach(async () => {
  server = await new MailServer().start();
});
afterEach(() => server.stop());

describe('in a sandbox', () => {
  let sandbox: Sandbox;
  let variables: Record<string, string>;
  const setTime = (time) => sandbox.setTime(Date.parse(at(time)));
  /** The server answers in real time, so the virtual clock is run again until it has. */
  const mailed = (...expected: string[]) =>
    eventually(async () => {
      await sandbox.clock.advance(1000);
      expect(recipients()).toEqual(expected);
    }, 20_000);

  beforeEach(async () => {
    variables = { SMTP_URL: server.url, SMTP_FROM };
    sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')), variables });
    await sandbox.send(...stock);
  });
  afterEach(() => sandbox.close());

  test('an apology goes at once and once, to a buyer who has an address', async () => {
    await sandbox.send(oversold('1', 'ann_1984'), oversold('2', 'ann@example.com'));
    const { log } = sandbox.connection;
    const records = new Records();
    for (const { value } of await sandbox.run(readLast(sandbox.connection, 'notifications', 2))) {
      records.add(null, Buffer.from(JSON.stringify(value)));
    }
    await sandbox.run(log.append([{ topic: 'notifications', partition: 0, records }]));
    await sandbox.send(oversold('3', 'bob@example.com'));
    await mailed('ann@example.com', 'bob@example.com');
  });

  test('a digest gathers an hour of news, for those who ask for it, and survives a restart', async () => {
    await sandbox.send(digestTo('b1', 'b1@example.com'), prefers('seller', { email: 'seller@example.com' }));
    await sandbox.send(...sale('L'));
    await setTime('23:59');
    await sandbox.send(...sale('M'));
    await sandbox.stopServices('mailer');
    await setTime('1d 00:00');
    await sandbox.startServices('mailer');
    await sandbox.send(oversold('1', 'last@example.com'));
    await mailed('b1@example.com', 'last@example.com');
    expect(server.received[0].headers.subject).toBe('Your auctions: 2 updates');
    expect(server.received[0].body).toMatch(/^You won lot L\n.*pay 50\.00 EUR by .*\n\nYou won lot M\n/);
  });

  test("a digest follows its party's newest preferences", async () => {
    await sandbox.send(digestTo('b1', 'old@example.com'), digestTo('seller', 'seller@example.com'), ...sale('L'));
    await sandbox.send(digestTo('b1', 'new@example.com', '02:00'), prefers('seller', { digest: false }, '02:00'));
    await setTime('1d 00:00');
    await sandbox.send(oversold('1', 'last@example.com'));
    await mailed('new@example.com', 'last@example.com');
  });

  test('an address is kept while the digest is off, and can be given then', async () => {
    await sandbox.send(digestTo('b1', 'b1@example.com'), prefers('seller', { email: 'seller@example.com' }));
    await sandbox.send(prefers('b1', { digest: false }, '02:00'), prefers('b1', { realtime: false }, '02:30'));
    await sandbox.send(prefers('b1', { digest: true }, '03:00'), prefers('seller', { digest: true }, '03:00'));
    await sandbox.send(...sale('L'));
    await setTime('1d 00:00');
    await mailed('b1@example.com', 'seller@example.com');
  });

  test('a full digest does not wait', async () => {
    await sandbox.send(
      digestTo('b1', 'b1@example.com'),
      ...Array.from({ length: 101 }, (_, n) => sale(`L${n}`)).flat(),
    );
    await mailed('b1@example.com');
    expect(server.received[0].headers.subject).toBe('Your auctions: 100 updates');
  });

  test('refused addresses hold nobody up, and a full mailbox is tried again', async () => {
    server.refusals.set('gone@example.com', '550 5.1.1 no such user').set('full@example.com', '452 4.2.2 full');
    for (const name of ['gone', 'full', 'ann']) await sandbox.send(oversold(name, `${name}@example.com`));
    await mailed('ann@example.com');
    server.refusals.clear();
    await sandbox.settle();
    await setTime('23:30');
    await mailed('ann@example.com', 'full@example.com');
  });

  test('with no server set, the mailer is ready, and mail waits until there is one', async () => {
    const restartWith = async (url) => {
      await sandbox.stopServices('mailer');
      variables.SMTP_URL = url;
      await sandbox.startServices('mailer');
    };
    await restartWith('');
    await sandbox.send(oversold('1', 'ann@example.com'));
    expect([sandbox.hosts.get('mailer').notReadyReasons, recipients()]).toEqual([[], []]);
    await restartWith(server.url);
    await mailed('ann@example.com');
  });
});

test('an outage and a kill -9 lose no mail, and the one in flight is resent with its Message-ID', async () => {
  const deployment = await Deployment.create({ log: 'embedded', variables: { SMTP_URL: server.url, SMTP_FROM } });
  try {
    server.refusals.set('shop@shop.example', '421 try later');
    server.acknowledges = () => server.received.length !== 3;
    const first = await deployment.run();
    const buyers = Array.from({ length: 5 }, (_, n) => `buyer-${n}@example.com`);
    await deployment.send([...stock, ...buyers.map((buyer) => oversold(buyer, buyer))]);
    await eventually(async () => expect((await fetch(`${first.url}/readyz`)).ok).toBe(false));
    server.refusals.clear();
    await eventually(() => expect(server.received).toHaveLength(3));
    await first.stop('SIGKILL');
    await deployment.run();
    await eventually(() => expect(new Set(recipients())).toEqual(new Set(buyers)));
    expect(server.received).toHaveLength(6);
    expect(server.received[3]).toEqual(server.received[2]);
  } finally {
    await deployment.close();
  }
});
