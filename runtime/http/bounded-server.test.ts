import { once } from 'node:events';
import { head, SlowClient } from '../../test/gateway/slow-clients';
import { eventually } from '../../test/support/eventually';
import { boundedServer, PORT_LIMITS, unreadAnswerLimit } from './bounded-server';

/** More than the kernel buffers for a client that does not read. */
const LARGE = Buffer.alloc(16 * 2 ** 20, 'x');

let server;
let url;
let handled;

async function start(changes) {
  const limits = { ...PORT_LIMITS, ...changes };
  const limitUnread = unreadAnswerLimit(limits);
  handled = [];
  server = boundedServer((request, response) => {
    handled.push(response);
    limitUnread(response);
    if (request.url !== '/working')
      request.resume().on('end', () => response.end(request.url === '/large' ? LARGE : 'ok'));
  }, limits);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}`;
}
afterEach(() => server.close().closeAllConnections());

async function open(...parts) {
  const accepted = once(server, 'connection');
  const client = new SlowClient(url, ...parts);
  await accepted;
  return client;
}
const closed = () => handled.map((response) => response.destroyed);

test('at the limit of connections, the oldest that waits for its client makes way', async () => {
  await start({ connections: 3 });
  await open(head('GET /working'));
  await eventually(() => expect(handled).toHaveLength(1));
  const [older, newer] = [await open('GET /'), await open('GET /')];
  expect(await (await open(head('GET /'))).status()).toBe(200);
  expect(await older.rest()).toBe('');
  newer.socket.write(head(''));
  expect(await newer.status()).toBe(200);
  expect(handled[0].destroyed).toBe(false);
});

test('a new connection gets in even when every other one waits for the server', async () => {
  await start({ connections: 1 });
  await open(head('GET /working'));
  await eventually(() => expect(handled).toHaveLength(1));
  expect(await (await open(head('GET /'))).status()).toBe(200);
  await eventually(() => expect(handled[0].destroyed).toBe(true));
});

test('silence, unfinished headers, an unfinished body and an unread answer all run out of time', async () => {
  await start({ headersMs: 200, requestMs: 300, answerMs: 100 });
  await open(head('GET /large'));
  await eventually(() => expect(closed()).toEqual([true]), 5000);
  const clients = [await open(), await open('GET / HT'), await open(head('POST /', { 'content-length': 5 }), '1234')];
  for (const client of clients) expect(await client.rest()).toMatch(/^HTTP\/1.1 408/);
});

test('unread answers share a budget, and the oldest is dropped', async () => {
  await start({ unreadBytes: 2.5 * LARGE.length });
  const clients = [];
  for (const count of [1, 2, 3]) {
    clients.push(await open(head('GET /large', { connection: 'close' })));
    await eventually(() => expect(handled[count - 1].writableEnded).toBe(true));
  }
  const whole = await Promise.all(clients.map(async (client) => (await client.rest()).length > LARGE.length));
  expect(whole).toEqual([false, true, true]);
});

test('pipelined requests are answered one at a time, and too many end the connection', async () => {
  await start({});
  const few = await open(head('GET /').repeat(3) + head('GET /', { connection: 'close' }));
  expect((await few.rest()).match(/200 OK/g)).toHaveLength(4);
  const many = await open(head('GET /working').repeat(1000));
  expect(await many.rest()).toBe('');
  expect(handled).toHaveLength(5);
});
