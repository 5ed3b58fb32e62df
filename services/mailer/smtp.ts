import { createHash } from 'node:crypto';
import { createTransport, type NodemailerError, type Transporter } from 'nodemailer';
import { addressIn } from '../../domain/email-address';
import { messageOf, misconfigured, unavailable } from '../../runtime/errors';
import type { Variables } from '../../runtime/hosting/variables';
import { isLoopback } from '../../runtime/http/access';
import type { Mail } from '../../schemas/messages/mailer';

const CONNECT_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 60_000;
/** A mail that breaks this many sessions in a row, with a server that is otherwise well, makes way for the others. */
const BROKEN_SESSIONS_TO_DEFER = 3;
/** The enhanced status codes of RFC 3463 and 7505 that say that a recipient's address is wrong, or its mailbox closed. */
const NO_SUCH_RECIPIENT = /^5\d\d[ -]5\.(1\.([1236]|10)|2\.1)\b/;

export type SmtpSettings = Readonly<{ url: string; from: string; domain: string; requireTLS: boolean }>;
export type Delivery = Readonly<{ result: 'sent' | 'deferred' | 'refused'; reply: string }>;

export interface MailTransport {
  /** Throws `unavailable` if no mail can be sent now. `refused` means that this one never can. */
  send(mail: Mail): Promise<Delivery>;
  close(): void;
}

/** Null when mail is not set up. No message repeats the URL, which may hold a password. */
export function smtpSettings({ SMTP_URL: url, SMTP_FROM: from = '' }: Variables): SmtpSettings | null {
  if (!url) return null;
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (!parsed?.hostname || !['smtp:', 'smtps:'].includes(parsed.protocol)) {
    throw misconfigured('SMTP_URL must look like smtp://user:password@host:587, or smtps://');
  }
  const domain = addressIn(from)?.split('@')[1];
  if (!domain) throw misconfigured('SMTP_URL needs SMTP_FROM, such as "Shop <shop@example.com>"');
  // Otherwise anyone on the path could hide STARTTLS, and read the password.
  return { url, from, domain, requireTLS: parsed.password !== '' && !isLoopback(parsed.hostname) };
}

/** One connection to the mail server, opened when it is needed. */
export class Smtp implements MailTransport {
  private readonly transport: Transporter;
  private brokenSessions = 0;

  constructor(private readonly settings: SmtpSettings) {
    this.transport = createTransport({
      url: settings.url,
      requireTLS: settings.requireTLS,
      pool: true,
      maxConnections: 1,
      maxRequeues: 0,
      connectionTimeout: CONNECT_TIMEOUT_MS,
      greetingTimeout: CONNECT_TIMEOUT_MS,
      socketTimeout: SILENCE_TIMEOUT_MS,
    });
  }

  async send(mail: Mail): Promise<Delivery> {
    const delivery = await this.submit(mail).then(
      (): Delivery => ({ result: 'sent', reply: '' }),
      async (error): Promise<Delivery> => ({ result: await this.judge(error), reply: messageOf(error) }),
    );
    this.brokenSessions = 0;
    return delivery;
  }

  close(): void {
    this.transport.close();
  }

  private async submit({ id, to, subject, body, writtenAt }: Mail): Promise<void> {
    const digest = createHash('sha256')
      .update(JSON.stringify([id, to, writtenAt]))
      .digest('hex');
    await this.transport.sendMail({
      from: this.settings.from,
      to: { name: '', address: to },
      subject,
      text: body,
      date: new Date(writtenAt),
      messageId: `<${digest.slice(0, 32)}@${this.settings.domain}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
  }

  /**
   * A 5xx reply alone does not condemn a mail. SES and SendGrid answer DATA with one while the sender is not verified,
   * and Postfix and Exim refuse a sender only once they are given a recipient.
   */
  private async judge(error: NodemailerError): Promise<'deferred' | 'refused'> {
    const { code, command, responseCode, response = '' } = error;
    if (command !== 'MAIL FROM' && responseCode !== 530) {
      if (command === 'RCPT TO' && NO_SUCH_RECIPIENT.test(response)) return 'refused';
      if ((code === 'EENVELOPE' || code === 'EMESSAGE') && responseCode !== 421) return 'deferred';
      const suspect = code !== 'EAUTH' && ++this.brokenSessions >= BROKEN_SESSIONS_TO_DEFER;
      if (suspect && (await this.transport.verify().catch(() => false))) return 'deferred';
    }
    throw unavailable(`the mail server takes no mail: ${messageOf(error)}`, { cause: error });
  }
}
