import { createHmac } from 'node:crypto';
import type { Variables } from '../../runtime/hosting/variables';
import { isSameSecret } from '../../runtime/http/access';

const SECRET_VARIABLE = /^STOCKLINE_(SHOPIFY|WOOCOMMERCE)_(PREVIOUS_)?SECRET_/;

export function takesWebhooks(variables: Variables): boolean {
  return Object.entries(variables).some(([name, value]) => value && SECRET_VARIABLE.test(name));
}

/**
 * The variables for a channel's secret, and for the one that a shop may still sign with during a rotation. The URL is
 * not signed, so with one secret for all channels a delivery could be replayed into another of them.
 */
export function secretVariables(shop: string, channel: string): string[] {
  const names = [`STOCKLINE_${shop}_SECRET_${channel}`, `STOCKLINE_${shop}_PREVIOUS_SECRET_${channel}`];
  return names.map((name) => name.toUpperCase().replaceAll('-', '_'));
}

export function isSigned(body: Buffer, secret: string, signature: string): boolean {
  return isSameSecret(signature, createHmac('sha256', secret).update(body).digest('base64'));
}
