/** Shorter values would be found in ordinary words and numbers. */
const SHORTEST_SECRET = 6;
const MOST_SECRETS = 200;

/** The secrets that a connector has used. A marketplace may quote one in an error, which is then logged. */
export class KnownSecrets {
  private readonly lasting = new Set<string>();
  private readonly passing = new Set<string>();

  constructor(values: readonly unknown[]) {
    for (const value of values)
      if (typeof value === 'string') for (const form of formsOf(value)) this.lasting.add(form);
  }

  /** Adds a token. Only the newest are kept, because tokens are renewed for as long as the connector runs. */
  add(token: string): void {
    for (const form of formsOf(token)) {
      this.passing.delete(form);
      this.passing.add(form);
    }
    for (const oldest of this.passing) if (this.passing.size > MOST_SECRETS) this.passing.delete(oldest);
  }

  hide(text: string): string {
    const longestFirst = [...this.lasting, ...this.passing].sort((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  }
}

function formsOf(secret: string): string[] {
  if (secret.length < SHORTEST_SECRET) return [];
  const inForm = String(new URLSearchParams({ '': secret })).slice(1);
  return [secret, encodeURIComponent(secret), inForm, JSON.stringify(secret).slice(1, -1)];
}
