import type { Clock } from '../../runtime/time/clock';
import type { KnownSecrets } from './secrets';

/** A token is renewed once this share of its life has passed. */
const RENEW_AFTER = 0.8;

/** The marketplace does not accept the login. If a new token does not help, a person is asked to mend it. */
export class LoginNeeded extends Error {
  override readonly name = 'LoginNeeded';
}

/** There is no token to try, so the marketplace was not asked. */
export class NotLoggedIn extends LoginNeeded {}

/** With no `refreshToken`, the one before it stays. */
export type Grant = Readonly<{ accessToken: string; expiresInSeconds: number; refreshToken?: string }>;

export type Person = Readonly<{ tell(text: string): void; ask(question: string): Promise<string> }>;

export type Login = Readonly<{
  /** The secret from which the key for stored tokens is derived, such as the client secret. */
  encryptWith: string;
  /** Gets the stored refresh token, or null if there is none. Throws `LoginNeeded` if only a person can help. */
  renew(refreshToken: string | null): Promise<Grant>;
  /** Gets the seller's consent, for `stockline connect`. */
  walkThrough?(person: Person): Promise<Grant>;
}>;

export type StoredTokens = Readonly<{ accessToken: string; refreshToken: string | null; renewAt: number }>;

export interface TokenStore {
  /** Null if there are none, or if they were encrypted with another secret. */
  load(secret: string): Promise<StoredTokens | null>;
  /** Resolves only once they are safe, and keeps trying until then. */
  save(secret: string, tokens: StoredTokens): Promise<void>;
}

/** Keeps an account logged in. A refresh token may work only once, so what it buys is stored before it is used. */
export class Tokens {
  private held: StoredTokens | null = null;
  private discarded: string | null = null;
  private renewing: Promise<StoredTokens> | null = null;

  constructor(
    readonly login: Login,
    private readonly store: TokenStore,
    private readonly clock: Clock,
    private readonly secrets: KnownSecrets,
  ) {}

  async current(): Promise<string> {
    if (this.held && this.isUsable(this.held)) return this.held.accessToken;
    this.renewing ??= this.renew().finally(() => (this.renewing = null));
    this.held = await this.renewing;
    return this.held.accessToken;
  }

  /** Calls that were in flight together meet the same expired token, and must cause only one renewal. */
  discard(accessToken: string): void {
    if (accessToken === this.held?.accessToken) this.discarded = accessToken;
  }

  async accept(grant: Grant, earlierRefreshToken: string | null = null): Promise<StoredTokens> {
    const { accessToken, expiresInSeconds, refreshToken = earlierRefreshToken } = grant;
    const tokens = { accessToken, refreshToken, renewAt: this.clock.now() + expiresInSeconds * 1000 * RENEW_AFTER };
    this.hide(tokens);
    await this.store.save(this.login.encryptWith, tokens);
    this.held = tokens;
    return tokens;
  }

  /** The store is read first, because an earlier instance or `stockline connect` may have left newer tokens there. */
  private async renew(): Promise<StoredTokens> {
    const stored = await this.store.load(this.login.encryptWith);
    if (stored) this.hide(stored);
    if (stored && this.isUsable(stored)) return stored;
    const refreshToken = stored?.refreshToken ?? null;
    return this.accept(await this.login.renew(refreshToken), refreshToken);
  }

  private isUsable({ accessToken, renewAt }: StoredTokens): boolean {
    return accessToken !== this.discarded && this.clock.now() < renewAt;
  }

  private hide({ accessToken, refreshToken }: StoredTokens): void {
    for (const token of [accessToken, refreshToken]) if (token) this.secrets.add(token);
  }
}
