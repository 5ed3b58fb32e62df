/** A process's environment variables. */
export type Variables = Readonly<Record<string, string | undefined>>;
