import { createHmac } from 'node:crypto';
import type { Variables } from '../../../runtime/hosting/variables';
import { isSameSecret } from '../../../runtime/http/access';

const SECRET_VARIABLE = /^STOCKLINE_(SHOPIFY|WOOCOMMERCE)_(PREVIOUS_)?SECRET_/;

export function takesWebhooks(variables: Variables): boolean {
  return Object.entries(variables).some(([name, value]) => value && SECRET_VARIABLE.test(name));
}

export function isSigned(body: Buffer, secret: string, signature: string): boolean {
  return isSameSecret(signature, createHmac('sha256', secret).update(body).digest('base64'));
}
