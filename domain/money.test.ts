import { formatMoney } from './money';

test.each([
  [5005, 'EUR', '50.05 EUR'],
  [7, 'usd', '0.07 usd'],
  [0, 'EUR', '0.00 EUR'],
  [5005, 'JPY', '5005 JPY'],
  [5005, 'KWD', '5.005 KWD'],
  [4_503_599_627_370_495, 'EUR', '45035996273704.95 EUR'],
])('%d minor units of %s are %s', (amount, currency, written) => {
  expect(formatMoney(amount, currency)).toBe(written);
});
