import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSettings } from '../../domain/settings';
import { readSettingsFile } from './settings';

const directory = mkdtempSync(join(tmpdir(), 'stockline-'));
const file = join(directory, 'stockline.yaml');
afterAll(() => rmSync(directory, { recursive: true }));

function read(text) {
  writeFileSync(file, text);
  return readSettingsFile(file);
}

test('names that look like numbers or booleans stay as they were typed', async () => {
  const settings = await read('\ufeffwarehouses:\r\n  0077:\r\n  true:\r\nchannels:\r\n  1e3:\r\n');
  expect([[...settings.warehouses.keys()], settings.channels[0].name]).toEqual([['0077', 'true'], '1e3']);
});

test('a file of comments gives the defaults', async () => {
  expect((await read('# Nothing yet.\n')).file).toEqual(parseSettings({}).file);
});

test.each([
  ['buffer: { minUnit: 1 }', 'buffer.minUnit: unknown'],
  ['channels: { web: { warehouses: [0077] } }', 'channels.web.warehouses.0'],
  ['newSkus: create\nnewSkus: create', 'line 2'],
])('%j is refused with the file and the place', async (text, place) => {
  await expect(read(text)).rejects.toThrow(place);
  await expect(read(text)).rejects.toThrow(file);
});

test('a file that was named must exist', async () => {
  await expect(readSettingsFile(join(directory, 'absent.yaml'))).rejects.toThrow('absent.yaml');
});
