import { createHash } from 'node:crypto';
import { createTransport, type NodemailerError, type Transporter } from 'nodemailer';
import { addressIn } from '../../domain/email-address';
import { messageOf, StocklineError } from '../../runtime/errors';
import type { Variables } from '../../runtime/hosting/variables';
import { isLoopback } from '../../runtime/http/access';
import type { Mail } from '../../schemas/messages/mailer';

const CONNECT_TIMEOUT_MS = 10_000;
const SILENCE_TIMEOUT_MS = 60_000;

export type SmtpSettings = Readonly<{ url: string; from: string; domain: string; requireTLS: boolean }>;
export type Delivery = Readonly<{ result: 'sent' | 'deferred' | 'refused'; reply: string }>;

/** Null when mail is not set up. No message repeats the URL, which may hold a password. */
export function smtpSettings({ SMTP_URL: url, SMTP_FROM: from = '' }: Variables): SmtpSettings | null {
  if (!url) return null;
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (!parsed?.hostname || !['smtp:', 'smtps:'].includes(parsed.protocol)) {
    throw new StocklineError('misconfigured', 'SMTP_URL must look like smtp://user:password@host:587, or smtps://');
  }
  const domain = addressIn(from)?.split('@')[1];
  if (!domain) throw new StocklineError('misconfigured', 'SMTP_URL needs SMTP_FROM, such as "Shop <shop@example.com>"');
  // Otherwise anyone on the path could hide STARTTLS, and read the password.
  return { url, from, domain, requireTLS: parsed.password !== '' && !isLoopback(parsed.hostname) };
}

/** One connection to the mail server, opened when it is needed. */
export class Smtp {
  private readonly transport: Transporter;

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

  /** Throws `unavailable` if the trouble is the server's or ours, and so would stop any other mail too. */
  async send({ id, to, subject, body, writtenAt }: Mail): Promise<Delivery> {
    const digest = createHash('sha256')
      .update(JSON.stringify([id, to, writtenAt]))
      .digest('hex');
    try {
      await this.transport.sendMail({
        from: this.settings.from,
        to: { name: '', address: to },
        subject,
        text: body,
        date: new Date(writtenAt),
        messageId: `<${digest.slice(0, 32)}@${this.settings.domain}>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
      });
      return { result: 'sent', reply: '' };
    } catch (error) {
      const result = judgeFailure(error as NodemailerError);
      if (result) return { result, reply: messageOf(error) };
      throw new StocklineError('unavailable', `the mail server takes no mail: ${messageOf(error)}`, { cause: error });
    }
  }

  close(): void {
    this.transport.close();
  }
}

function judgeFailure({ code, command, responseCode, response = '' }: NodemailerError): 'deferred' | 'refused' | null {
  const aboutThisMail = (code === 'EENVELOPE' || code === 'EMESSAGE') && command !== 'MAIL FROM';
  if (!aboutThisMail || responseCode === 421 || responseCode === 530) return null;
  // A refusal on policy, such as "relaying denied", is usually a setting of ours that someone will put right.
  const passing = responseCode !== undefined && (responseCode < 500 || /^\d{3}[ -]5\.7\./.test(response));
  return passing ? 'deferred' : 'refused';
}
