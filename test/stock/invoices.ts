import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { count, move } from '../support/scenario';

const FILE = join(__dirname, '../../../shared/data/retail-2010-12.csv');
const OPENING = 1000;

export const testWithInvoices = existsSync(FILE) ? test : test.skip;

/** Each is an invoice's number, a stock code, a quantity and a date. */
export function invoiceLines(): string[][] {
  const [, ...lines] = readFileSync(FILE, 'utf8').trim().split(/\r?\n/);
  return lines.map((line) => line.split(','));
}

/** A month of a real shop's invoice lines as increments, with a true count before each day's trading. */
export function invoiceMonth() {
  const lines = invoiceLines();
  const shelf = new Map(lines.map(([, sku]) => [sku, OPENING]));
  const events = [];
  let today = '';
  for (const [index, [, sku, quantity, date]] of lines.entries()) {
    if (date.slice(0, 10) > today) {
      today = date.slice(0, 10);
      for (const [counted, units] of shelf) events.push(count(counted, units, `${today}T00:00:00Z`));
    }
    shelf.set(sku, shelf.get(sku) - Number(quantity));
    events.push(move(`line-${index}`, sku, -Number(quantity), `${date.replace(' ', 'T')}Z`));
  }
  return { events, shelf };
}

export function expectMonth({ stock, topics }, shelf): void {
  const figures = [...shelf.keys()].map((sku) => [sku, stock[sku].onHand, stock[sku].available.web]);
  expect(figures).toEqual([...shelf].map(([sku, units]) => [sku, units, Math.max(0, units)]));
  expect([topics.alerts.slice(0, 3), topics['dead-letters'].slice(0, 3)]).toEqual([[], []]);
}
