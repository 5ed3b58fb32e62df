import { z } from 'zod';
import type { Http, Request } from './http';
import { type Grant, LoginNeeded, NotLoggedIn } from './tokens';

const granted = z.object({
  access_token: z.string().min(1),
  expires_in: z.number(),
  refresh_token: z.string().nullish(),
});

/** Posts to an OAuth 2 token endpoint. A refusal is `LoginNeeded`, with the body, and so its `error` code, as its text. */
export async function requestGrant(http: Http, request: Request): Promise<Grant> {
  const answer = await http({ ...request, allow: [400, 401, 403] });
  if (answer.status >= 400) throw new LoginNeeded(`HTTP ${answer.status}: ${answer.text}`);
  const { access_token: accessToken, expires_in: expiresInSeconds, refresh_token: refreshToken } = answer.json(granted);
  return { accessToken, expiresInSeconds, refreshToken: refreshToken ?? undefined };
}

/** The secrets of an application that the seller logs in to. Without a refresh token, `stockline connect` gets one. */
export const appSecrets = z.object({
  CLIENT_ID: z.string(),
  CLIENT_SECRET: z.string(),
  REFRESH_TOKEN: z.string().optional(),
});

/** Renews such a login. If the stored refresh token has ended, the seller may have put a new one in the environment. */
export async function refresh(
  grant: (form: Record<string, string>) => Promise<Grant>,
  stored: string | null,
  given: string | undefined,
): Promise<Grant> {
  const token = stored ?? given;
  if (!token) throw new NotLoggedIn('the seller has not logged in');
  try {
    return await grant({ grant_type: 'refresh_token', refresh_token: token });
  } catch (error) {
    if (!(error instanceof LoginNeeded) || !given || given === token) throw error;
    // The given token takes the place of the stored one, even where the marketplace does not rotate it.
    const granted = await refresh(grant, null, given);
    return { ...granted, refreshToken: granted.refreshToken ?? given };
  }
}
