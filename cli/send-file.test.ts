import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { apply } from '../client/admin/apply';
import { entriesOf, memoryConnection } from '../test/support/memory-connection';
import { sendFile } from './send-file';

const directory = mkdtempSync(join(tmpdir(), 'stockline-'));
const line = (sku) => JSON.stringify({ topic: 'catalog.skus', value: { sku } });
let connection: ReturnType<typeof memoryConnection>;

beforeEach(async () => {
  connection = memoryConnection();
  await apply(connection, null, { partitions: 1 });
});
afterEach(() => jest.restoreAllMocks());
afterAll(() => rmSync(directory, { recursive: true }));

function sendText(text) {
  writeFileSync(join(directory, 'events.jsonl'), text);
  return sendFile(connection, join(directory, 'events.jsonl'));
}

function pipe(...chunks) {
  jest.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from(chunks.map((chunk) => Buffer.from(chunk))));
  return sendFile(connection, '-');
}

const sent = async () => (await entriesOf(connection, 'catalog.skus')).map(({ key }) => key);

test('a byte order mark, CRLF, blank lines and a missing last newline change nothing', async () => {
  const report = await sendText(`\ufeff${line('a')}\r\n\r\n  \r\n${line(7)}\r\n${line('b')}`);
  expect(report).toEqual({ sent: 3, invalid: 1, firstFault: 'line 4: sku must be a string, not the number 7' });
  expect(await sent()).toEqual(['a', null, 'b']);
});

test('a character may be split between chunks', async () => {
  await pipe(...Array.from(Buffer.from(line('Größe')), (byte) => [byte]));
  expect(await sent()).toEqual(['Größe']);
});

describe.each([
  ['is not JSON', '{"topic":'],
  ['is not UTF-8', Buffer.from(line('é'), 'latin1')],
  ['names no inbound topic', '{"topic": "stock", "value": {}}'],
])('a line that %s', (_, bad) => {
  const text = Buffer.concat([`${line('a')}\n`, bad, `\n${line('b')}\n`].map((part) => Buffer.from(part)));

  test('stops a file before anything is sent', async () => {
    await expect(sendText(text)).rejects.toThrow(/^line 2\b.*\nNothing was sent\.$/);
    expect(await sent()).toEqual([]);
  });

  test('stops a pipe just after the lines before it', async () => {
    await expect(pipe(text)).rejects.toThrow(/^line 2\b.*\nEverything up to line 1 was sent\.$/);
    expect(await sent()).toEqual(['a']);
  });
});

test('a line with no end is refused at the limit', async () => {
  await expect(sendText('x'.repeat(6e6))).rejects.toThrow('line 1 is longer than 4000000 bytes');
});
