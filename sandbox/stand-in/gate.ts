import { randomUUID } from 'node:crypto';
import type { RateLimit } from '../../connectors/marketplace/rate-limits';
import type { Clock } from '../../runtime/time/clock';

/** Who may call a stand-in, and how often. It shares no code with the connector's own limits, which it checks. */
export class Gate {
  /** How many requests went past a limit. */
  overruns = 0;
  /** Every token that was ever issued, so that a test can look for leaks. */
  readonly issued: string[] = [];
  private readonly expiries = new Map<string, number>();
  private readonly refreshTokens = new Map<string, number>();
  /** For each limit, when it will have recovered from all that has been spent. */
  private readonly recoveredAt = new Map<string, number>();
  private closedUntil = 0;

  constructor(private readonly clock: Clock) {}

  /** 0 if the request may go on, or else the seconds that it should wait. */
  admit(name: string, { perSecond, burst }: RateLimit, cost = 1): number {
    const now = this.clock.elapsed() / 1000;
    if (now < this.closedUntil) return this.closedUntil - now;
    const recoveredAt = Math.max(now, this.recoveredAt.get(name) ?? 0) + cost / perSecond;
    const wait = recoveredAt - now - burst / perSecond;
    if (wait > 1e-6) {
      this.overruns++;
      return wait;
    }
    this.recoveredAt.set(name, recoveredAt);
    return 0;
  }

  /** How much of a limit could be spent at once. */
  available(name: string, { perSecond, burst }: RateLimit): number {
    return burst - Math.max(0, (this.recoveredAt.get(name) ?? 0) - this.clock.elapsed() / 1000) * perSecond;
  }

  /** Throttles every request for a while, as when another application has used up the account's limits. */
  throttle(ms: number): void {
    this.closedUntil = (this.clock.elapsed() + ms) / 1000;
  }

  issueAccessToken(lifeSeconds: number): string {
    const token = this.newToken('access');
    this.expiries.set(token, this.clock.elapsed() + lifeSeconds * 1000);
    return token;
  }

  accepts(accessToken: string | undefined): boolean {
    return this.clock.elapsed() < (this.expiries.get(accessToken ?? '') ?? 0);
  }

  expireAccessTokens(): void {
    this.expiries.clear();
  }

  issueRefreshToken(): string {
    const token = this.newToken('refresh');
    this.refreshTokens.set(token, Infinity);
    return token;
  }

  /** Whether the refresh token is good. One that rotates stops being so `endsAfterMs` after its first use. */
  redeem(refreshToken: string | null, endsAfterMs = Infinity): boolean {
    const [now, endsAt] = [this.clock.elapsed(), this.refreshTokens.get(refreshToken ?? '') ?? 0];
    if (refreshToken === null || now >= endsAt) return false;
    this.refreshTokens.set(refreshToken, Math.min(endsAt, now + endsAfterMs));
    return true;
  }

  private newToken(kind: string): string {
    const token = `${kind}-${randomUUID()}`;
    this.issued.push(token);
    return token;
  }
}
