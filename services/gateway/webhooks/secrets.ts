import { createHmac } from 'node:crypto';
import type { Variables } from '../../../runtime/hosting/variables';
import { isSameSecret } from '../../../runtime/http/access';

const SECRET_VARIABLE = /^STOCKLINE_(SHOPIFY|WOOCOMMERCE)_(PREVIOUS_)?SECRET_/;

export function takesWebhooks(variables: Variables): boolean {
  return Object.entries(variables).some(([name, value]) => value && SECRET_VARIABLE.test(name));
}

/** The URL is not signed. With one secret for all channels, a delivery could be replayed into another of them. */
export function variableName(shop: string, name: string, channel: string): string {
  return `STOCKLINE_${shop}_${name}_${channel}`.toUpperCase().replaceAll('-', '_');
}

export function isSigned(body: Buffer, secret: string, signature: string): boolean {
  return isSameSecret(signature, createHmac('sha256', secret).update(body).digest('base64'));
}
