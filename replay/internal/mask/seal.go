package mask

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/gob"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// learned is what a key has from the source's rows.
type learned struct {
	Phrases, Words               map[uint64]kind
	Phones, FullNames, NameWords map[uint64]bool
	Erased                       map[cell]bool
	Codes                        map[string]bool
}

// Seal returns what the key has learned, for a cache. Those digests would confirm a guess
// at a real value, so they are encrypted under the secret. A snapshot's key has learned nothing.
func (k *Key) Seal() ([]byte, error) {
	if k == nil || k.known == nil {
		return nil, nil
	}
	var plain bytes.Buffer
	n := k.known
	if err := gob.NewEncoder(&plain).Encode(learned{n.phrases, n.words, n.phones, n.fullNames, n.nameWords, k.erased, k.codes}); err != nil {
		return nil, err
	}
	box, err := newBox(k.secret)
	if err != nil {
		return nil, err
	}
	return box.Seal(nil, nil, plain.Bytes(), nil), nil
}

// Unseal gives the key that [Apply] would have for this config, whose queries need not be those of that time.
func Unseal(cfg *config.Config, sealed []byte) (*Key, error) {
	secret := existingSecret(cfg.Dir)
	box, err := newBox(secret)
	if err != nil {
		return nil, err
	}
	plain, err := box.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, err
	}
	n := newKnown(newFaker(secret))
	l := learned{n.phrases, n.words, n.phones, n.fullNames, n.nameWords, map[cell]bool{}, map[string]bool{}} // filled in place
	if err := gob.NewDecoder(bytes.NewReader(plain)).Decode(&l); err != nil {
		return nil, err
	}
	key := &Key{rules: cfg.Mask, secret: secret, known: n, erased: l.Erased, codes: l.Codes}
	key.excerpt.Literals = (&masker{known: n, codes: l.Codes}).maskLiterals(cfg)
	return key, nil
}

func newBox(secret string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "replaydiff cache", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
