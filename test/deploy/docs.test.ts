import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { parseSettings } from '../../domain/settings';
import { allTopics, INBOUND, outboundTopics } from '../../schemas/topics';
import { alerts } from '../../schemas/topics/outbound';

const page = (name) => readFileSync(join(__dirname, '../../docs', name), 'utf8');
const topicsPage = page('topics.md');
const settingsPage = page('settings.md');

test('docs/topics.md has a row for every topic', () => {
  const firstCells = topicsPage.match(/^\| `[^|]+/gm).join();
  const names = allTopics(['<channel>']).map(({ name }) => name.replace(/^\w+(?=\.(journal|owners)$)/, '<service>'));
  expect(names.filter((name) => !firstCells.includes(`\`${name}\``))).toEqual([]);
});

test('docs/topics.md has a row for every kind of alert', () => {
  expect(alerts.shape.fields.kind.symbols.filter((kind) => !topicsPage.includes(`\n| \`${kind}\``))).toEqual([]);
});

test.each([...INBOUND, ...outboundTopics(['<channel>'])])(
  'docs/topics.md lists the fields of $name',
  ({ name, shape }) => {
    const fields = Object.entries(shape.fields).map(([field, { kind }]) => (kind === 'optional' ? `${field}?` : field));
    expect(topicsPage.split('\n').find((row) => row.startsWith(`| \`${name}\``))).toContain(`\`${fields.join(', ')}\``);
  },
);

test('the example in docs/settings.md is valid, and the page has a row for every section of the file', () => {
  const { file } = parseSettings(parse(/```yaml\n(.*?)```/s.exec(settingsPage)[1]));
  expect(Object.keys(file).filter((section) => !settingsPage.includes(`\n| \`${section}`))).toEqual([]);
});
