/** The ISO 4217 currencies whose minor unit is not a hundredth. */
const UNUSUAL_DECIMALS: readonly (readonly [decimals: number, codes: string])[] = [
  [0, 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF'],
  [3, 'BHD IQD JOD KWD LYD OMR TND'],
  [4, 'CLF UYW'],
];
const DECIMALS = new Map(
  UNUSUAL_DECIMALS.flatMap(([decimals, codes]) => codes.split(' ').map((code) => [code, decimals])),
);

export function decimalsOf(currency: string): number {
  return DECIMALS.get(currency.toUpperCase()) ?? 2;
}

/** Minor units as people write them: 5005 EUR is `50.05`. The point is placed in the text, so nothing is rounded. */
export function majorUnits(amount: number, currency: string): string {
  const decimals = decimalsOf(currency);
  const digits = String(amount).padStart(decimals + 1, '0');
  return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
}

export function formatMoney(amount: number, currency: string): string {
  return `${majorUnits(amount, currency)} ${currency}`;
}
