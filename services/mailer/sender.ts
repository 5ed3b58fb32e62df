import type { Environment } from '../../domain/service';
import { PackReader } from '../../runtime/codec/pack';
import type { Consumer } from '../../runtime/service';
import { post } from '../../runtime/stages/post';
import { cachePath } from '../../runtime/store/cache-file';
import { type Mail, mailerInbox, mailerOutbox } from '../../schemas/messages/mailer';
import { Bookmark } from './bookmark';
import { mails } from './metrics';
import { Smtp, type SmtpSettings } from './smtp';

/** With the waits between them, this many come to about five days, which is as long as mail servers go on trying. */
const MAX_DEFERRALS = 25;

/** Sends the outbox in order, at least once. Trouble with one mail never holds up the next. */
export function sender(env: Environment, settings: SmtpSettings): Consumer {
  let open: Readonly<{ smtp: Smtp; bookmark: Bookmark }> | null = null;

  async function deliver(smtp: Smtp, mail: Mail): Promise<void> {
    const delivery = await smtp.send(mail);
    const result = delivery.result === 'deferred' && mail.deferrals >= MAX_DEFERRALS ? 'refused' : delivery.result;
    if (result === 'deferred') await post(env, mailerInbox, null, { type: 'deferred', mail });
    if (result !== 'sent') env.logger.warn({ mail: mail.id, reply: delivery.reply }, `a mail was ${result}`);
    mails.inc({ result });
  }

  return {
    topic: mailerOutbox,
    async handle(pages, signal): Promise<void> {
      for (const { partition, topicId, records } of pages) {
        open ??= {
          bookmark: new Bookmark(cachePath(env.dataDir, mailerOutbox.name, partition), topicId),
          smtp: new Smtp(settings),
        };
        const { smtp, bookmark } = open;
        for (const record of records) {
          const reader = new PackReader(mailerOutbox.codec, record);
          for (let index = 0; !reader.done; index++) {
            const mail = reader.next();
            const spot = { offset: record.offset, index };
            if (bookmark.hasPassed(spot)) continue;
            signal.throwIfAborted();
            await deliver(smtp, mail);
            bookmark.moveTo(spot);
          }
        }
      }
    },
    release(): void {
      open?.smtp.close();
      open?.bookmark.close();
      open = null;
    },
  };
}
