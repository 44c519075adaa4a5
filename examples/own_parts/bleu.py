"""A campaign measure that lives outside the package. Needs sacrebleu."""

from sacrebleu.metrics import BLEU

from dialexp.campaign import Measure


class Bleu(Measure):
    best = 100

    def __init__(self):
        self.scorer = BLEU(effective_order=True)

    def statistics(self, key, response):
        score = self.scorer.sentence_score(response, key.texts)
        return [score.sys_len, score.ref_len, *score.counts, *score.totals]

    def value(self, totals):
        # sacrebleu wants whole numbers, and BLEU depends on their ratios only.
        length, reference_length, *grams = (round(1e9 * total) for total in totals)
        return BLEU.compute_bleu(grams[:4], grams[4:], length, reference_length).score
