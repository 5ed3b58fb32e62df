import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { damaged } from '../../test/support/damaged-bytes';
import { FileReader, FileWriter } from './file';

const folder = mkdtempSync(join(tmpdir(), 'stockline-'));
const path = join(folder, 'stock.backup');
afterAll(() => rmSync(folder, { recursive: true }));

function framesOf(bytes: Buffer): string[] {
  writeFileSync(path, bytes);
  const reader = new FileReader<string>(path);
  const frames = Array.from(reader.frames(), ({ label, body }) => `${label}: ${body()}`);
  reader.close();
  return frames;
}

test('a file with any damage is refused, by name', () => {
  const writer = new FileWriter<string>(path);
  writer.add('first', Buffer.from('some rows'));
  writer.add('second', Buffer.from('more rows'));
  writer.finish();
  writer.close();
  const sound = readFileSync(path);
  expect(framesOf(sound)).toEqual(['first: some rows', 'second: more rows']);
  fc.assert(
    fc.property(damaged(sound), (bytes) => {
      fc.pre(!bytes.equals(sound));
      expect(() => framesOf(bytes)).toThrow(/stock.backup is (damaged|not a Stockline backup)/);
    }),
    { seed: 1, numRuns: 300 },
  );
});
