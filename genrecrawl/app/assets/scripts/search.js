// Matching as the app does: no case, accents or punctuation, and phrases in quotes of any style.

const PART = /["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)/g;

export function searchable(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ß", "ss");
  return plain.replace(/[^\p{L}\p{N}+#]+|ʼ/gu, " ").trim();
}

export function phrases(query) {
  return [...query.matchAll(PART)].map(([, quoted, bare]) => searchable(quoted ?? bare));
}
