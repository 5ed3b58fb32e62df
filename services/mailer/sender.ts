import type { Environment } from '../../domain/service';
import { PackReader } from '../../runtime/codec/pack';
import type { Consumer } from '../../runtime/service';
import { post } from '../../runtime/stages/post';
import { cachePath } from '../../runtime/store/cache-folder';
import { type Mail, mailerInbox, mailerOutbox } from '../../schemas/messages/mailer';
import { DAY_MS } from '../../schemas/values';
import { Bookmark } from './bookmark';
import { mails } from './metrics';
import type { MailTransport } from './smtp';

/** With the waits between them, this many come to about 30 days. */
const MAX_DEFERRALS = 130;
/** A mail is given up only if the server has taken another this recently, which shows that the fault is the mail's. */
const RECENTLY_MS = 7 * DAY_MS;

/** Sends the outbox in order, at least once. A mail that fails never holds up the next. */
export function sender(env: Environment, openTransport: () => MailTransport): Consumer {
  let open: Readonly<{ transport: MailTransport; bookmark: Bookmark }> | null = null;
  let lastSentAt = -Infinity;

  async function deliver(transport: MailTransport, mail: Mail): Promise<void> {
    const delivery = await transport.send(mail);
    if (delivery.result === 'sent') lastSentAt = env.clock.elapsed();
    const hopeless = mail.deferrals >= MAX_DEFERRALS && env.clock.elapsed() - lastSentAt < RECENTLY_MS;
    const result = delivery.result === 'deferred' && hopeless ? 'refused' : delivery.result;
    if (result === 'deferred') await post(env, mailerInbox, null, { type: 'deferred', mail });
    if (result !== 'sent') env.logger.warn({ mail: mail.id, reply: delivery.reply }, `a mail was ${result}`);
    mails.inc({ result });
  }

  function release(): void {
    open?.transport.close();
    open?.bookmark.close();
    open = null;
  }

  return {
    topic: mailerOutbox,
    async handle(pages, signal): Promise<void> {
      for (const { partition, topicId, epoch = 0, records, reached } of pages) {
        if (open?.bookmark.epoch !== epoch) release();
        open ??= {
          bookmark: new Bookmark(cachePath(env.dataDir, mailerOutbox.name, partition), topicId, epoch),
          transport: openTransport(),
        };
        const { transport, bookmark } = open;
        for (const record of records) {
          const reader = new PackReader(mailerOutbox.codec, record);
          for (let index = 0; !reader.done; index++) {
            const mail = reader.next();
            const spot = { offset: record.offset, index };
            if (bookmark.hasPassed(spot)) continue;
            signal.throwIfAborted();
            await deliver(transport, mail);
            bookmark.moveTo(spot);
          }
          reached(record.offset + 1);
        }
      }
    },
    release,
  };
}
