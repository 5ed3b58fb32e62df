import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls, TLSSocket } from 'node:tls';
import { messageOf, StocklineError } from '../../errors';
import { BrokerRefusal, isRefusal, refusalIn } from './failures';
import { type Broker, type Channel, createBroker, type Sasl, type SaslExchange } from './kafkajs';
import type { Login, TokenLogin } from './login';
import type { Address, KafkaAccess } from './options';
import { type Exchange, frame, ResponseReader } from './protocol';
import { METADATA } from './requests';

const CONNECT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_MS = 60_000;
const UNSUPPORTED_MECHANISM = 33;
const ILLEGAL_SASL_STATE = 34;
const AUTHENTICATION_FAILED = 58;
const REFUSED_LOGIN = [UNSUPPORTED_MECHANISM, ILLEGAL_SASL_STATE, AUTHENTICATION_FAILED];

export function nameOf({ host, port }: Address): string {
  return isIP(host) === 6 ? `[${host}]:${port}` : `${host}:${port}`;
}

/**
 * One socket to one broker, used by one caller at a time. It never reconnects: kafkajs would keep the bytes of a
 * half-read answer and misread every later one.
 */
export class BrokerConnection {
  readonly broker: Broker;
  readonly channel: Channel;
  private socket: Socket | null = null;
  private failure: Error | null = null;
  private interrupt: ((error: Error) => void) | null = null;

  constructor(
    private readonly address: Address,
    private readonly access: KafkaAccess,
  ) {
    ({ broker: this.broker, channel: this.channel } = createBroker({
      ...address,
      clientId: access.clientId ?? 'stockline',
      sasl: access.login ? this.saslFor(access.login) : null,
      connectionTimeout: 2 * CONNECT_TIMEOUT_MS,
      socketFactory: ({ onConnect }) => this.openSocket(onConnect),
    }));
  }

  get alive(): boolean {
    return this.failure === null;
  }

  async open(): Promise<void> {
    try {
      await this.run(() => this.broker.connect(), CONNECT_TIMEOUT_MS);
      if ((this.broker.versions[METADATA.apiKey]?.maxVersion ?? 0) < METADATA.apiVersion) {
        throw this.misconfigured('it is older than Kafka 2.8');
      }
    } catch (error) {
      const reason = this.explain(error);
      this.close(reason);
      throw reason;
    }
  }

  /** kafkajs's own framing would copy each request twice, into zeroed buffers of up to twice its size. */
  async send<Answer>(exchange: Exchange<Answer>): Promise<Answer> {
    const { broker, channel } = this;
    // This renews a login that is about to expire.
    if (!broker.isConnected()) await broker.connect();
    const correlationId = channel.nextCorrelationId();
    const sendRequest = (): void => {
      this.socket?.cork();
      for (const part of frame(exchange, correlationId, channel.clientId)) this.socket?.write(part);
      this.socket?.uncork();
    };
    const { payload } = await new Promise<{ payload: Buffer }>((resolve, reject) => {
      channel.requestQueue.push({ entry: { correlationId, resolve, reject }, expectResponse: true, sendRequest });
    });
    const from = new ResponseReader(payload);
    const answer = exchange.read(from);
    channel.requestQueue.maybeThrottle(from.throttleMs);
    return answer;
  }

  /** Fails as soon as the socket does, whatever kafkajs makes of that. An answer that is late closes the socket. */
  run<Answer>(work: (connection: BrokerConnection) => Promise<Answer>, timeoutMs: number): Promise<Answer> {
    return new Promise<Answer>((resolve, reject) => {
      if (this.failure) throw this.failure;
      const working = work(this);
      const timer = setTimeout(() => this.lose(`no answer within ${timeoutMs} ms`), timeoutMs);
      const fail = (error: unknown): void => {
        clearTimeout(timer);
        reject(refusalIn(error) ?? error);
      };
      this.interrupt = fail;
      working.then((answer) => {
        clearTimeout(timer);
        resolve(answer);
      }, fail);
    });
  }

  close(reason: Error): void {
    if (this.failure) return;
    this.failure = reason;
    this.interrupt?.(reason);
    // kafkajs drops its own requests and timers only when it sees an error.
    this.socket?.destroy(reason);
  }

  private saslFor(login: Login): Sasl {
    if ('username' in login) return { ...login, password: login.password() };
    return {
      mechanism: 'OAUTHBEARER',
      authenticationProvider: ({ saslAuthenticate }) => ({
        authenticate: () =>
          presentToken(login, saslAuthenticate).catch((error: unknown) => {
            // The socket is of no use halfway through a login, and this may be a renewal, which `open` does not see.
            const reason = this.explain(error);
            this.close(reason);
            throw reason;
          }),
      }),
    };
  }

  private openSocket(onConnect: () => void): Socket {
    if (this.failure) throw this.failure;
    const { host, port } = this.address;
    const { tls } = this.access;
    const socket = tls
      ? connectTls({ ...tls, host, port, servername: isIP(host) ? undefined : host }, onConnect)
      : connect({ host, port }, onConnect);
    socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    socket.on('end', () => this.lose('it closed the connection'));
    socket.on('error', (error: NodeJS.ErrnoException) => {
      if (socket instanceof TLSSocket && socket.authorizationError) {
        this.close(this.misconfigured(`its certificate is not trusted: ${error.message}. Check KAFKA_SSL_CA_LOCATION`));
      } else if (error.code?.startsWith('ERR_SSL_')) {
        this.close(this.misconfigured(`TLS failed (${error.code}). Check KAFKA_SECURITY_PROTOCOL and KAFKA_SSL_*`));
      } else this.lose(error.message || String(error.code));
    });
    this.socket = socket;
    return socket;
  }

  private lose(why: string): void {
    this.close(new Error(`broker ${nameOf(this.address)}: ${why}`));
  }

  /** A network fault during the login has closed the connection by now, so what remains is the broker's own no. */
  private explain(error: unknown): Error {
    if (this.failure) return this.failure;
    if (error instanceof StocklineError) return error;
    const refused = error instanceof Error && error.name === 'KafkaJSSASLAuthenticationError';
    if (!refused && !isRefusal(refusalIn(error) ?? error, ...REFUSED_LOGIN)) return new Error(messageOf(error));
    return this.misconfigured(
      `it refused the login: ${messageOf(error)}. Check KAFKA_SECURITY_PROTOCOL and KAFKA_SASL_*`,
    );
  }

  private misconfigured(why: string): StocklineError {
    return new StocklineError('misconfigured', `Cannot use broker ${nameOf(this.address)}: ${why}`);
  }
}

/** kafkajs's own OAUTHBEARER login does not read the answer, and so takes a broker's refusal for success. */
async function presentToken({ tokens, extensions }: TokenLogin, exchange: SaslExchange): Promise<void> {
  const message = Buffer.from(['n,,', `auth=Bearer ${await tokens.get()}`, ...extensions, '', ''].join('\x01'));
  const length = Buffer.alloc(4);
  length.writeInt32BE(message.length);
  try {
    const challenge = await exchange({
      request: { encode: () => Buffer.concat([length, message]) },
      response: { decode: (bytes) => bytes, parse: (bytes) => bytes.subarray(length.length) },
    });
    if (challenge.length > 0) throw new BrokerRefusal(AUTHENTICATION_FAILED, challenge.toString());
  } catch (error) {
    tokens.discard();
    throw error;
  }
}
