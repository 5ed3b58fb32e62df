import { addressIn } from '../../domain/email-address';
import type { Service } from '../../domain/service';
import { type Consumer, relay } from '../../runtime/service';
import { mailerInbox } from '../../schemas/messages/mailer';
import { notifications } from '../../schemas/topics/outbound';
import { mails } from './metrics';
import { processor } from './processor';
import { sender } from './sender';
import { Smtp, smtpSettings } from './smtp';

export const service: Service = {
  name: 'mailer',
  relays: [
    relay(notifications, ({ id, kind, recipient, subject, body }, context) => {
      if (kind !== 'oversell_apology') return;
      // Marketplaces often name a buyer by a handle. The channel's own connector passes those apologies on.
      const to = addressIn(recipient);
      if (to === null) mails.inc({ result: 'no_address' });
      else context.sendTo(mailerInbox, 0, { type: 'apology', id, to, subject, body });
    }),
  ],
  processor,
  consumers(env): Consumer[] {
    const settings = smtpSettings(env.variables);
    if (settings) return [sender(env, () => new Smtp(settings))];
    env.logger.info('SMTP_URL is not set, so no mail is sent; it waits in mailer.outbox for 30 days');
    return [];
  },
  metrics: [mails],
};
