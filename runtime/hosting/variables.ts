/** A process's environment variables. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** `variableName('shopify', 'SECRET', 'web-de')` is `STOCKLINE_SHOPIFY_SECRET_WEB_DE`. */
export function variableName(...parts: readonly string[]): string {
  return ['STOCKLINE', ...parts].join('_').toUpperCase().replaceAll('-', '_');
}
