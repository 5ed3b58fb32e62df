import { type Infer, identifier, list, record, text, time } from '../../runtime/codec/shape';

/** A digest with this many items goes at once, which bounds both its row and its mail. */
export const MAX_ITEMS = 100;

export const digestShape = record('Digest', {
  to: identifier,
  sendAt: time,
  items: list(record('DigestItem', { subject: text, body: text })),
});
export type Digest = Infer<typeof digestShape>;

export function wordDigest({ items }: Digest): { subject: string; body: string } {
  return {
    subject: `Your auctions: ${items.length} ${items.length === 1 ? 'update' : 'updates'}`,
    body: items.map(({ subject, body }) => `${subject}\n${body}\n`).join('\n'),
  };
}
