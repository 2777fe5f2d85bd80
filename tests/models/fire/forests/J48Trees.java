import java.io.FileReader;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Prints the tree of `J48 -U` for each ARFF file, so that one JVM serves them all. */
public class J48Trees {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            Instances bag = new Instances(new FileReader(file));
            bag.setClassIndex(bag.numAttributes() - 1);
            J48 tree = new J48();
            tree.setOptions(new String[] {"-U"});
            tree.buildClassifier(bag);
            System.out.println(tree);
        }
    }
}
