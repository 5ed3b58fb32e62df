import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

export type Received = { to: string[]; headers: Record<string, string>; body: string };

/** A real SMTP server on a free local port. A test may change how it answers while it runs. */
export class MailServer {
  readonly received: Received[] = [];
  /** Replies such as `550 5.1.1 no such user`, by the sender's or the recipient's address. */
  readonly refusals = new Map<string, string>();
  /** The reply to the text of a mail, where SES and SendGrid refuse a sender that is not verified. */
  refusesData = (_mail: Received): string | undefined => undefined;
  /** Decides whether a mail that has been stored is acknowledged. One that is not leaves its sender waiting. */
  acknowledges = (_mail: Received) => true;
  url = '';

  private readonly server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onMailFrom: ({ address }, _session, done) => done(errorOf(this.refusals.get(address))),
    onRcptTo: ({ address }, _session, done) => done(errorOf(this.refusals.get(address))),
    onData: async (stream, { envelope }, done) => {
      const mail = { to: envelope.rcptTo.map(({ address }) => address), ...parse(await text(stream)) };
      const reply = this.refusesData(mail);
      if (reply) return done(errorOf(reply));
      this.received.push(mail);
      if (this.acknowledges(mail)) done();
    },
  });

  async start(): Promise<this> {
    // A client that is killed resets its connection, which is no failure of the test.
    this.server.on('error', () => {});
    await new Promise<void>((resolve) => this.server.listen(0, '127.0.0.1', resolve));
    this.url = `smtp://127.0.0.1:${(this.server.server.address() as AddressInfo).port}`;
    return this;
  }

  stop(): Promise<void> {
    return new Promise((resolve) => this.server.close(resolve));
  }
}

function errorOf(reply?: string): Error | undefined {
  return reply ? Object.assign(new Error(reply.slice(4)), { responseCode: Number(reply.slice(0, 3)) }) : undefined;
}

function parse(raw: string): Omit<Received, 'to'> {
  const split = raw.indexOf('\r\n\r\n');
  const lines = raw
    .slice(0, split)
    .replaceAll(/\r\n\s/g, ' ')
    .split('\r\n');
  const headers = lines.map((line) => line.split(/: (.*)/)).map(([name, value]) => [name.toLowerCase(), value]);
  const body = raw.slice(split + 4).replaceAll('=\r\n', '');
  return { headers: Object.fromEntries(headers), body: body.replaceAll('\r\n', '\n') };
}
