package dev.nd4jx.tests;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.deeplearning4j.models.word2vec.Word2Vec;
import org.deeplearning4j.text.sentenceiterator.CollectionSentenceIterator;
import org.deeplearning4j.text.tokenization.tokenizerfactory.DefaultTokenizerFactory;

/** Sentences that each keep to the words of one topic, so that word vectors should group by topic. */
final class Corpus {
  private static final int SENTENCE_WORDS = 20;

  private final List<String> sentences = new ArrayList<>();

  Corpus(int topics, int wordsPerTopic, int length) {
    Random random = new Random(1);
    while (sentences.size() * SENTENCE_WORDS < length) {
      int topic = random.nextInt(topics);
      StringJoiner sentence = new StringJoiner(" ");
      for (int i = 0; i < SENTENCE_WORDS; i++) sentence.add(word(topic, random.nextInt(wordsPerTopic)));
      sentences.add(sentence.toString());
    }
  }

  static String word(int topic, int number) {
    return "topic" + topic + "word" + number;
  }

  /** Skip-gram with hierarchical softmax and a thread for each core, which are DL4J's defaults. */
  Word2Vec.Builder word2Vec() {
    return new Word2Vec.Builder()
        .seed(42)
        .layerSize(100)
        .minWordFrequency(1)
        .iterate(new CollectionSentenceIterator(sentences))
        .tokenizerFactory(new DefaultTokenizerFactory());
  }
}
