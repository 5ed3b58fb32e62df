import { rowKey } from '../../runtime/table';
import type { AuctionsMessageOf } from '../../schemas/messages/auctions';
import { mailerInbox } from '../../schemas/messages/mailer';
import { notifications } from '../../schemas/topics/outbound';
import type { Books } from './books';
import type { Notice } from './notices';

/** A party who has stated no preferences is told at once, and gets no digest. */
export function notify({ context, preferences }: Books, notices: readonly Notice[]): void {
  for (const notice of notices) {
    const { recipient: party, subject, body } = notice;
    const wishes = preferences.get(party);
    if (wishes?.realtime ?? true) context.emit(notifications, { id: context.nextId(), ...notice });
    if (wishes?.digestTo)
      context.sendTo(mailerInbox, 0, { type: 'digestItem', party, to: wishes.digestTo, subject, body });
  }
}

export function setPreferences(books: Books, event: AuctionsMessageOf<'preferences'>): void {
  const { party, email, realtime, digest } = event;
  const occurredAt = books.timeOf(event);
  const before = books.preferences.get(party);
  if (before && before.occurredAt > occurredAt) return;
  // While the digest is off, the address waits in a second row, where `notify` does not look.
  const spareKey = rowKey(party, 'address');
  const address = email ?? before?.digestTo ?? books.preferences.get(spareKey)?.digestTo ?? null;
  if (!digest && address !== null) books.preferences.put(spareKey, { realtime, digestTo: address, occurredAt });
  const digestTo = digest ? address : null;
  books.preferences.put(party, { realtime, digestTo, occurredAt });
  if (before?.digestTo && before.digestTo !== digestTo) {
    books.context.sendTo(mailerInbox, 0, { type: 'digestAddress', party, to: digestTo });
  }
}
