import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Type } from 'avsc';
import { avroFiles } from './avro-files';

const SCHEMAS = join(__dirname, '..');

test('the .avsc files are current; if not, run "npm run schemas"', () => {
  const names = readdirSync(SCHEMAS).filter((name) => name.endsWith('.avsc'));
  expect(new Map(names.map((name) => [name, readFileSync(join(SCHEMAS, name), 'utf8')]))).toEqual(avroFiles());
});

test.each([...avroFiles()])('%s is a valid Avro record in our namespace', (_, text) => {
  expect(Type.forSchema(JSON.parse(text)).name).toMatch(/^stockline\.\w+$/);
});
