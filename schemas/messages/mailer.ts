import { type Infer, identifier, integer, optional, record, text, time, variants } from '../../runtime/codec/shape';
import { KEPT, type PackedTopic, packedTopic } from '../../runtime/topic';
import { OUTBOUND_CONFIG } from '../topics/outbound';

/** A finished mail. Nothing in it changes between one attempt and the next, except the count of deferrals. */
export const mail = record('Mail', {
  id: identifier,
  to: identifier,
  subject: text,
  body: text,
  writtenAt: time,
  deferrals: integer,
});
export type Mail = Infer<typeof mail>;

const message = variants({
  apology: { id: identifier, to: identifier, subject: text, body: text },
  digestItem: { party: identifier, to: identifier, subject: text, body: text },
  /** Where the digest that is being collected should go now. Without an address it is dropped. */
  digestAddress: { party: identifier, to: optional(identifier) },
  /** The server would not take this mail for the moment. */
  deferred: { mail },
});
export type MailerMessage = Infer<typeof message>;

export const mailerInbox = packedTopic('mailer.inbox', message, {
  doc: 'Apologies to send, and items for digests.',
  reader: 'mailer',
  partitions: 'one',
});

export const mailerOutbox: PackedTopic<Mail> = {
  ...packedTopic('mailer.outbox', mail, {
    doc: 'Finished mails, which wait here for the SMTP server.',
    reader: 'mailer',
    partitions: 'one',
  }),
  config: { ...KEPT, ...OUTBOUND_CONFIG },
  // With a record for each mail, an offset says exactly which have been sent.
  packBytes: 1,
  // Catching up must not wait for a mail server, which may be down or not set up.
  reader: null,
};
