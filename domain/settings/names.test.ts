import { parseSettings } from '.';
import { resolveChannel, resolveWarehouse } from './names';

const settings = parseSettings({
  channels: {
    web: { warehouses: ['655', 'York'], aliases: ['Shop', 'My.Site'] },
    amazon: { aliases: ['WEB', 'SHOP'] },
  },
  warehouses: { leeds: { aliases: ['655', 'Leeds DC'] }, 'w-1': {}, W1: {}, 東京: {} },
});

test.each([
  ['leeds', 'leeds', null],
  ['655', 'leeds', null],
  ['York', 'York', null],
  ['w-1', 'w-1', null],
  ['W1', 'W1', null],
  ['大阪', '大阪', null],
  ['leeds2', 'leeds2', null],
  ['LEEDS.', 'LEEDS.', 'leeds'],
  ['leeds_dc', 'leeds_dc', 'Leeds DC'],
  ['york', 'york', 'York'],
])('the warehouse %j is %j, and looks like %j', (given, name, looksLike) => {
  expect(resolveWarehouse(settings, given)).toEqual({ name, looksLike });
});

test('a channel may list a warehouse by its alias', () => {
  expect(settings.channels[0].warehouses).toEqual(['leeds', 'York']);
});

test.each([
  ['Amazon', 'amazon'],
  ['MY.SITE', 'web'],
  ['Web', 'web'],
  ['WEB', 'amazon'],
  ['Shop', 'web'],
  ['shop', undefined],
  ['ebay', undefined],
])('the channel %j is %j', (given, name) => {
  expect(resolveChannel(settings, given)?.name).toBe(name);
});

test.each([
  [{ warehouses: { a: { aliases: ['b'] }, b: {} } }, 'warehouses.a.aliases: "b" already names a warehouse'],
  [{ warehouses: { a: { aliases: ['c'] }, b: { aliases: ['c'] } } }, 'warehouses.b.aliases: "c" already names'],
  [{ timeZone: 'Leeds' }, 'timeZone: give a time zone'],
  [{ snapshots: { brake: { percent: 101 } } }, 'snapshots.brake.percent'],
])('%j is refused', (input, problem) => {
  expect(() => parseSettings(input)).toThrow(problem);
});
