/** Letters that Unicode does not split into a plain one and an accent. */
const PLAIN: Readonly<Record<string, string>> = {
  æ: 'ae',
  ð: 'd',
  đ: 'd',
  ħ: 'h',
  ł: 'l',
  ø: 'o',
  œ: 'oe',
  ß: 'ss',
  þ: 'th',
  ς: 'σ',
};
const SPECIAL = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');
const ONE_ASCII_WORD = /^[!-~]*$/;

/** A text without its case and accents, and with single spaces. It has no control character. */
export function fold(text: string): string {
  if (ONE_ASCII_WORD.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toUpperCase()
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(SPECIAL, (letter) => PLAIN[letter] ?? letter)
    .replace(/[\s\p{Cc}\p{Cs}\ufffd-\uffff]+/gu, ' ')
    .trim();
}
