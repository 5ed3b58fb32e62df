import { addressIn } from './email-address';

test.each([
  ['ann@example.com', 'ann@example.com'],
  [" o'neil+lots@shop.example ", "o'neil+lots@shop.example"],
  ['Ann Lee <ann@example.com>', 'ann@example.com'],
  ['jürgen@müller.example', 'jürgen@müller.example'],
  ['ann_1984', null],
  ['ann@example.com, bob@example.com', null],
  ['<ann@example.com>, <bob@example.com>', null],
  ['ann@example.com\r\nBcc: bob@example.com', null],
  [`${'a'.repeat(250)}@example.com`, null],
])('the address in %j is %j', (text, address) => {
  expect(addressIn(text)).toBe(address);
});
