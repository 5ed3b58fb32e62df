const MAX_LENGTH = 254;
const ATOM = "[\\p{L}\\p{M}\\p{N}!#$%&'*+/=?^_`{|}~-]+";
const LABEL = '[\\p{L}\\p{M}\\p{N}-]+';
const ADDRESS = new RegExp(`^${ATOM}(?:\\.${ATOM})*@${LABEL}(?:\\.${LABEL})*$`, 'u');

/** The one address in `a@b.example` or `Name <a@b.example>`. A list or a line break could reach others, and gives null. */
export function addressIn(text: string): string | null {
  const address = /^[^<>\r\n]*<([^<>]*)>$/.exec(text.trim())?.[1] ?? text.trim();
  return address.length <= MAX_LENGTH && ADDRESS.test(address) ? address : null;
}
