import tensorflow as tf

given = tf.random.normal((32768, 64))
model = tf.keras.Sequential([tf.keras.layers.Dense(64)])
model.compile("sgd", "mse")
model.fit(given, given, epochs=2)
