import { countOption, timeOption } from './options';
import { formatTable, safeText } from './output';

test('columns line up, with numbers on the right and wide characters counted twice', () => {
  const rows = [
    ['0077', 1200, null],
    ['茶碗', -3, 'ok'],
  ];
  expect(formatTable(['SKU', 'UNITS', 'NOTE'], rows).split('\n')).toEqual([
    'SKU   UNITS  NOTE',
    '0077   1200  -',
    '茶碗     -3  ok',
  ]);
});

test("a user's text cannot drive the terminal, and JSON still means the same", () => {
  const text = 'a\u001b[2J\n\u009b\u202eb';
  expect(formatTable(['SKU'], [[text]])).toBe('SKU\na\\u001b[2J\\u000a\\u009b\\u202eb');
  expect(JSON.parse(safeText(JSON.stringify(text)))).toBe(text);
});

test('an option is refused where it would need a guess', () => {
  expect([timeOption('2026-03-01T10:30+01:00'), countOption('0')]).toEqual([Date.UTC(2026, 2, 1, 9, 30), 0]);
  expect(() => timeOption('01/03/2026')).toThrow('with its offset');
  expect(() => countOption('1.5')).toThrow('whole number');
});
