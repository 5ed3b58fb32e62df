import { messageOf, misconfigured } from '../../errors';

export type Token = Readonly<{ value: string; lifetimeMs: number }>;

export type OAuthClient = Readonly<{ endpoint: URL; id: string; secret: string; scope: string | undefined }>;

/** Below the time that a connection has to open, so that a silent token server is named as the cause. */
const TOKEN_TIMEOUT_MS = 4000;
/** For a server that does not say how long its tokens last. */
const DEFAULT_LIFETIME_SECONDS = 60;
/** kafkajs renews a login in its last 10 s, and Kafka refuses two renewals in a second. So a token needs more left. */
const LAST_USE_MS = 12_000;

/** One token for all of a process's connections. */
export class TokenCache {
  // Private to JavaScript too, so that inspecting the options cannot show the token.
  #held: Readonly<{ value: string; renewAt: number; usableUntil: number }> | null = null;
  #renewal: Promise<string> | null = null;

  constructor(private readonly obtain: () => Promise<Token>) {}

  /** Renews a token when half of its life has passed. While renewals fail, it is used until it nearly expires. */
  async get(): Promise<string> {
    const held = this.#held;
    if (held && Date.now() < held.renewAt) return held.value;
    this.#renewal ??= this.renew().finally(() => {
      this.#renewal = null;
    });
    return this.#renewal.catch((error: unknown) => {
      if (held && Date.now() < held.usableUntil) return held.value;
      throw error;
    });
  }

  /** For a token that a broker has refused. */
  discard(): void {
    this.#held = null;
  }

  private async renew(): Promise<string> {
    const askedAt = Date.now();
    const { value, lifetimeMs } = await this.obtain();
    const usableUntil = askedAt + lifetimeMs - LAST_USE_MS;
    this.#held = { value, renewAt: Math.min(askedAt + lifetimeMs / 2, usableUntil), usableUntil };
    return value;
  }
}

/** OAuth's client credentials grant. A refusal is `misconfigured`, and any other failure is worth another try. */
export async function oauthToken({ endpoint, id, secret, scope }: OAuthClient): Promise<Token> {
  const server = `the token server at ${endpoint.host}`;
  const response = await fetch(endpoint, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    redirect: 'error',
    signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
  }).catch((error: unknown) => {
    throw new Error(`${server} is not answering (${messageOf(Object(error).cause ?? error)})`);
  });
  const reply = Object(await response.json().catch(() => null));
  if (response.ok && typeof reply.access_token === 'string') {
    return { value: reply.access_token, lifetimeMs: 1000 * (Number(reply.expires_in) || DEFAULT_LIFETIME_SECONDS) };
  }
  if (response.status !== 400 && response.status !== 401) {
    throw new Error(`${server} gave no token (status ${response.status})`);
  }
  // Only OAuth's error code is shown, because a server's own text may quote the secret.
  const code = /^(invalid|unauthorized|unsupported|access)_[a-z_]+$/.test(reply.error) ? reply.error : response.status;
  throw misconfigured(`${server} refused the client (${code}). Check KAFKA_SASL_OAUTHBEARER_*`);
}

/** A token for MSK's IAM login, signed with the credentials that AWS's library finds. The library is slow to load. */
export async function mskToken(region: string): Promise<Token> {
  const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js');
  const { token, expiryTime } = await generateAuthToken({ region }).catch((error: unknown) => {
    throw new Error(`cannot sign the IAM login; check the AWS credentials (${messageOf(error)})`);
  });
  return { value: token, lifetimeMs: expiryTime - Date.now() };
}
